// Opens or closes every fold of a conversation.
for (const button of document.querySelectorAll(".all-folds")) {
  const scope = button.parentElement.parentElement;
  const folds = (within) => within.querySelectorAll(".conversation details, details.thread");
  let isOpen = false;
  // An agent's conversation arrives only after its call has opened.
  const arrivals = new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (node.matches?.(".conversation")) for (const fold of folds(node)) fold.open = true;
    }
  });
  button.addEventListener("click", () => {
    isOpen = !isOpen;
    if (isOpen) arrivals.observe(scope, { childList: true, subtree: true });
    else arrivals.disconnect();
    for (const fold of folds(scope)) fold.open = isOpen;
    [button.textContent, button.dataset.other] = [button.dataset.other, button.textContent];
  });
  button.hidden = folds(scope).length === 0;
}
