"""Brings the ledger's findings up to date with the repositories. It is imported only when a run asks for git."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TypeVar

from daybook.git.authors import Edit
from daybook.git.changes import Made
from daybook.git.discovery import Disk, Project, join_projects, origin_of
from daybook.git.matching import Evidence, Match, Mention
from daybook.git.patches import NO_PATCH, Patch, read_patches
from daybook.git.repository import GitCommit, Repository
from daybook.ledger.findings import KnownCheckout, LastLook
from daybook.ledger.queries import Ledger
from daybook.model import errors
from daybook.model.combining import grouped
from daybook.model.errors import GitError
from daybook.model.findings import Findings, FoundCommit, FoundPull, unpacked_lines
from daybook.model.keys import digest_of
from daybook.model.named_json import to_json
from daybook.model.places import ELSEWHERE, UNPLACED, Location
from daybook.model.work import MERGED, REVERTED, UNKNOWN, UNMERGED
from daybook.options.settings import Options
from daybook.readers.shell.forges import remote_of
from daybook.report.outlines import Outline, OutlineDay
from daybook.report.projects.folding import Checkouts
from daybook.report.projects.remotes import owner_and_name
from daybook.report.work.traces import Trace, TracedCommit, TracedEdit, TracedPull
from daybook.runtime.fingerprint import code_digest

_PATCHES_AT_ONCE = 200  # Each call of git has its own time limit.
_AT_REST_AFTER_MS = 30 * 86_400_000
_ABSENT = (errors.GIT_FOLDER_GONE, errors.GIT_NO_REPOSITORY, errors.GIT_NETWORK_FOLDER)

# This pairs a checkout, or a folder that `--repo` names, with the code of a warning.
Problem = tuple[str, str]
Found = TypeVar("Found", FoundCommit, FoundPull)


class Look:
    """Looks at the repositories for one run, reading history only where branches or sessions have changed."""

    def __init__(self, ledger: Ledger, options: Options, outlines: Mapping[str, Outline]) -> None:
        self._ledger, self._store, self._outlines = ledger, ledger.findings, outlines
        self._disk = Disk(options.repos)
        stored = {session: data for session, data in ledger.derived.traces() if session in outlines}
        self._digests = {session: digest_of(stored[session]) for session in sorted(stored)}
        self._traces = {session: Trace.from_bytes(stored[session]) for session in self._digests}
        self._checkouts = Checkouts(sorted(outlines.values(), key=lambda outline: outline.id))
        self._earlier = cache(lambda session: self._store.of(session) or Findings())
        self._range, self.has_changes = options.range, False
        self._sessions: dict[str, dict[str, None]] = defaultdict(dict)  # Each checkout maps to its sessions, in order.
        self._places: set[tuple[str, str]] = set()  # Each is a folder with its checkout.
        for session, trace in self._traces.items():
            for location in trace.places:
                if checkout := self._checkout_of(location):
                    self._sessions[checkout][session] = None
                    self._places.add((self._folder_of(location), checkout))

    def update(self, *, mentions_absent: bool) -> list[Problem]:
        """Store the findings that have changed, commit, and return what to warn of.

        A folder whose repository is absent is returned once, and again only when a session has worked there since.
        Without `mentions_absent`, that one time is left for a later run.
        """
        for folder in sorted({folder for place in self._places for folder in place}):
            self._disk.at(folder)
        last = self._store.last_look()
        repositories = sorted(self._disk.repositories.values(), key=lambda one: one.git_folder)
        unread = ascii((sorted(self._disk.problems.items()), list(self._disk.named)))
        stamp = digest_of(self._stamp(repositories, self._digests), unread)
        look = last if stamp == last.stamp else self._look_again(last)
        is_whole = not any(code in (errors.GIT_TIMEOUT, errors.GIT_FAILED) for _, code in look.problems)
        absent = {checkout: self._digest_of_work(checkout) for checkout, code in look.problems if code in _ABSENT}
        untold = (one for one, digest in absent.items() if digest not in last.mentioned)
        due = {one for one in untold if mentions_absent and self._is_in_range(one)}
        mentioned = sorted(digest for one, digest in absent.items() if one in due or digest in last.mentioned)
        self._store.keep_look(look._replace(stamp=stamp if is_whole else "", mentioned=mentioned))
        self._ledger.db.commit()
        return [(folder, code) for folder, code in look.problems if code not in _ABSENT or folder in due]

    def _look_again(self, last: LastLook) -> LastLook:
        """Match sessions to commits in each project that has changed since the last look, and return the new look."""
        known = self._store.checkouts()
        projects = join_projects(self._logged_projects(known), self._disk)
        by_repository = {repository: project for project in projects for repository in project.repositories}
        by_checkout = {checkout: project for project in projects for checkout in project.checkouts}
        # A folder in a checkout may be a repository of its own.
        self._homes = {
            (folder, checkout): by_repository[own] if (own := self._disk.at(folder)) else by_checkout[checkout]
            for folder, checkout in self._places
        }
        served: dict[Project, set[str]] = defaultdict(set)
        for (_, checkout), project in sorted(self._homes.items(), key=lambda item: item[0]):
            if project.repositories:
                served[project].add(checkout)
        problems, stamps = list(self._unread(served)), {}
        # These are the logged commits whose folder is not known, each with its session. Any project may have them.
        self._strays = [
            (session, commit)
            for session, trace in self._traces.items()
            for commit in trace.commits
            if trace.places[commit.place].outside == UNPLACED
        ]
        for group in _sharing_checkouts(served):
            checkouts = sorted({checkout for project in group for checkout in served[project]})
            sessions = {session: self._digests[session] for one in checkouts for session in self._sessions[one]}
            repositories = [repository for project in group for repository in project.repositories]
            stamp = digest_of(self._stamp(repositories, sessions), checkouts, self._strays)
            try:
                codes = last.projects[stamp] if stamp in last.projects else self._match(group, served)
                stamps[stamp] = codes
            except GitError as error:
                codes = [error.code]
            problems += [(checkout, code) for checkout in checkouts for code in codes]
        self._store.keep_checkouts(dict(_known_checkouts(projects, self._disk)))
        return LastLook("", stamps, problems)

    def _logged_projects(self, known: Mapping[str, KnownCheckout]) -> list[Project]:
        """List the projects as the logs have them, each with the repositories at its checkouts."""
        checkouts, projects = self._checkouts, dict[object, Project]()
        by_checkout = {}
        # Only the ledger can tell the project of a folder that is gone.
        bereft = {
            one.project for folder, one in known.items() if folder in self._sessions and not self._disk.at(folder)
        }
        for checkout in sorted(self._sessions):
            root = checkouts.repository(checkouts.of(Location(checkout, checkout)))
            project = by_checkout[checkout] = projects.setdefault(checkouts.projects.get(root, root), Project())
            own = self._disk.at(checkout)
            # A worktree that is gone has its repository's history.
            repository = own or (self._disk.at(root) if root != checkout and os.path.isabs(root) else None)
            remotes = checkouts.remotes_of(root)
            if not own and checkout in known:
                remotes |= {owner_and_name(known[checkout].remote)} - {""}
            spans = [(day.start, day.end) for day in self._days_in(checkout)] or [(0, 0)]
            formerly = bereft & {known[checkout].project} if checkout in known else set()
            project.absorb(Project([checkout], [repository] if repository else [], remotes, [], spans, formerly))
        for trace in self._traces.values():
            for commit in trace.commits:
                location = trace.places[commit.place]
                is_nested = self._disk.at(self._folder_of(location)) not in (None, self._disk.at(location.checkout))
                if commit.sha and not location.outside and not is_nested:
                    by_checkout[location.checkout].commits.append(commit)
        return list(projects.values())

    def _unread(self, served: Mapping[Project, set[str]]) -> Iterator[Problem]:
        """Yield the checkouts and the named repositories that cannot be used, each with the cause."""
        read = {checkout for checkouts in served.values() for checkout in checkouts}
        in_git = {outline.repository for outline in self._outlines.values()}
        worked_in = {trace.places[one.place].checkout for trace in self._traces.values() for one in _work_of(trace)}
        for checkout in sorted(self._sessions.keys() - read):
            if checkout in in_git or checkout in worked_in or self._disk.problems[checkout] not in _ABSENT:
                yield checkout, self._disk.problems[checkout]
        used = {repository for project in served for repository in project.repositories}
        for path, repository in self._disk.named.items():
            if repository not in used:
                yield path, errors.GIT_UNMATCHED if repository else self._disk.problems[path]

    def _match(self, group: Sequence[Project], served: Mapping[Project, set[str]]) -> list[str]:
        """Match projects that share checkouts, store their sessions' findings, and return the codes of warnings."""
        codes: set[str] = set()
        fresh: dict[str, list[Findings]] = defaultdict(list)
        for project in group:
            evidence, sessions = self._evidence(project, served[project])
            match = Match(project.repositories, evidence, partial(self._patches, project.repositories))
            flaws = set(_flaws(project.repositories, match))
            newest = max(repository.newest_time() for repository in project.repositories)
            for session in {*sessions, *match.commits}:
                commits, pulls = match.commits.get(session, []), match.pulls.get(session, [])
                # Only commits and pull requests are dated, so a session with neither need not change with every commit.
                trace = self._traces[session]
                time = newest if commits or trace.commits or trace.pulls else 0
                read = sorted({*sessions.get(session, ()), *(one.checkout for one in commits)})
                # Where some history is missing, an edit that is in no commit may yet be in one.
                whole = [] if flaws & {errors.GIT_SHALLOW, errors.GIT_PARTIAL} else read
                overtaken = match.overtaken.get(session, [])
                fresh[session].append(Findings([(one, time) for one in whole], commits, pulls, overtaken))
            codes |= flaws
        for session, parts in fresh.items():
            earlier = self._store.of(session) or Findings()
            findings = _updated(earlier, parts)
            last_worked = max((day.end for day in self._outlines[session].days), default=0)
            if not _is_at_rest(earlier, findings, last_worked):
                self.has_changes |= self._store.put(session, findings)
        return sorted(codes)

    def _evidence(self, project: Project, checkouts: set[str]) -> tuple[Evidence, dict[str, set[str]]]:
        """Gather what the logs say of a project, and return it with each session's checkouts in that project."""
        addresses = (address for repository in project.repositories for address in repository.remotes.values())
        remotes = {*project.remotes, *(owner_and_name(remote_of(address)) for address in addresses)}
        evidence = Evidence(remotes={one for one in remotes if one and not os.path.isabs(one)})
        sessions: dict[str, set[str]] = {}
        for session in sorted({session for checkout in checkouts for session in self._sessions[checkout]}):
            trace = self._traces[session]
            places = [(self._folder_of(one), self._checkout_of(one)) for one in trace.places]
            ours = {at: place[1] for at, place in enumerate(places) if self._homes.get(place) is project}
            if not ours:
                continue
            sessions[session] = set(ours.values())
            evidence.edits += [
                Edit(session, ours[one.place], one.record, one.time, one.path, unpacked_lines(one.lines))
                for one in trace.edits
                if one.place in ours and one.lines
            ]
            evidence.made += [
                Made(session, ours[one.place], one)
                for one in trace.commits
                if one.place in ours and trace.places[one.place].outside != UNPLACED
            ]
            evidence.pulls += [Mention(session, ours[one.place], one) for one in trace.pulls if one.place in ours]
            earlier = self._earlier(session).commits
            evidence.earlier |= {one.sha: one for one in earlier if one.sha and one.checkout in sessions[session]}
        for session, commit in self._strays:
            own = sessions.get(session) or project.checkouts
            evidence.made += [Made(session, min(own), commit, is_placed=False)] if own else []
        starts = (day.start for session in sessions for day in self._outlines[session].days[:1])
        evidence.since = min(starts, default=0)
        return evidence, sessions

    def _patches(self, repositories: Sequence[Repository], commits: Sequence[GitCommit]) -> dict[str, Patch]:
        """Return the commits' patches, reading from git only those that the ledger lacks."""
        patches = {commit.sha: NO_PATCH for commit in commits if len(commit.parents) > 1}
        wanted = {commit.sha: commit for commit in commits if commit.sha not in patches}
        patches |= {sha: Patch.from_bytes(data) for sha, data in self._store.patches(wanted)}
        for repository in sorted(repositories, key=lambda one: (one.is_partial, one.is_shallow)):
            # Where a shallow clone is cut off, a commit seems to add every file.
            missing = (
                sha for sha, one in wanted.items() if sha not in patches and (one.parents or not repository.is_shallow)
            )
            shas = list(repository.resolve_all(missing))
            for start in range(0, len(shas), _PATCHES_AT_ONCE):
                try:
                    read = dict(read_patches(repository.patch_lines(shas[start : start + _PATCHES_AT_ONCE])))
                except GitError as error:
                    if repository.is_partial and error.code == errors.GIT_FAILED:
                        continue
                    raise
                self._store.keep_patches((sha, patch.to_bytes()) for sha, patch in read.items())
                patches |= read
        return patches

    def _checkout_of(self, location: Location) -> str:
        """Return the checkout that work counts for, or "" for a file that lies in none."""
        return self._checkouts.known_above(location.folder) if location.outside == ELSEWHERE else location.checkout

    @staticmethod
    def _folder_of(location: Location) -> str:
        """Return the folder whose repository has the work. A temporary folder's work counts for its checkout."""
        return location.checkout if location.outside not in (0, ELSEWHERE) else location.folder

    @staticmethod
    def _stamp(repositories: Sequence[Repository], sessions: Mapping[str, str]) -> str:
        """Hash all that findings are made from. The hash keeps a remote's token out of the ledger."""
        states = [(one.git_folder, one.branches, one.remotes, one.is_shallow, one.is_partial) for one in repositories]
        return digest_of(code_digest("git", "pipeline"), ascii(states), sessions)

    def _digest_of_work(self, checkout: str) -> str:
        """Hash a checkout with the time of the latest work in it, so that new work gives a new hash."""
        return digest_of(checkout, max((day.end for day in self._days_in(checkout)), default=0))

    def _is_in_range(self, checkout: str) -> bool:
        return any(self._range.holds(day.date) for day in self._days_in(checkout))

    def _days_in(self, checkout: str) -> Iterator[OutlineDay]:
        """Yield every day of each session that has worked in a checkout."""
        return (day for session in self._sessions.get(checkout, ()) for day in self._outlines[session].days)


def _work_of(trace: Trace) -> list[TracedEdit | TracedCommit | TracedPull]:
    return [*trace.edits, *trace.commits, *trace.pulls]


def _sharing_checkouts(served: Mapping[Project, set[str]]) -> list[list[Project]]:
    """Group the projects that serve a checkout together, since a checkout's findings are replaced all at once."""
    groups: list[tuple[list[Project], set[str]]] = []
    for project, checkouts in served.items():
        touching = [group for group in groups if group[1] & checkouts]
        groups = [group for group in groups if group not in touching]
        members = [one for group in touching for one in group[0]]
        groups.append(([*members, project], checkouts.union(*(group[1] for group in touching))))
    return [members for members, _ in groups]


def _flaws(repositories: Sequence[Repository], match: Match) -> Iterator[str]:
    """Yield the code of a warning for each reason why a project's match may be incomplete."""
    if all(one.is_shallow for one in repositories):
        yield errors.GIT_SHALLOW
    if all(one.is_partial for one in repositories) and not match.is_whole:
        yield errors.GIT_PARTIAL
    if not any(branch.is_default for one in repositories for branch in one.branches):
        yield errors.GIT_NO_DEFAULT
    if match.has_unread:
        yield errors.GIT_HUGE_COMMIT


def _known_checkouts(projects: Sequence[Project], disk: Disk) -> Iterator[tuple[str, KnownCheckout]]:
    """Yield what the ledger keeps of each checkout whose repository was found: its project and its remote."""
    for project in projects:
        if project.repositories and project.checkouts:
            anchor = min(project.checkouts, key=lambda one: (not disk.at(one), one))
            for checkout in project.checkouts:
                own = filter(None, (disk.at(checkout), *project.repositories))
                remote = next(filter(None, (remote_of(origin_of(repository)) for repository in own)), "")
                yield checkout, KnownCheckout(anchor, remote)


def _updated(earlier: Findings, parts: Sequence[Findings]) -> Findings:
    """Replace a session's findings for the checkouts that were read, and keep all that git can no longer tell."""
    times = dict(sorted(pair for part in parts for pair in part.repositories))
    found = [one for part in parts for one in part.commits]
    remade = {record for one in found for record in (*one.made, *one.edits)}
    # A logged commit that only a squash proved stays proven when the squash is no longer there to see.
    kept = [one for one in earlier.commits if one.checkout not in times or (one.made and not one.commit_time)]
    commits = [*found, *(one for one in kept if remade.isdisjoint(one.made or one.edits))]
    pulls = [one for part in parts for one in part.pulls]
    known = {(one.url, one.number) for one in pulls if one.state != UNKNOWN}
    pulls += [one for one in earlier.pulls if (one.url, one.number) not in known]
    overtaken = {record for part in parts for record in part.overtaken}
    if any(checkout not in times for checkout, _ in earlier.repositories):
        overtaken.update(earlier.overtaken)
    return Findings(
        sorted((dict(earlier.repositories) | times).items()),
        sorted(map(_most_settled, grouped(commits, lambda one: one.sha or one.made[0]).values()), key=_commit_order),
        sorted(map(_most_settled, grouped(pulls, lambda one: (one.url, one.number)).values())),
        sorted(overtaken),
    )


def _is_at_rest(earlier: Findings, fresh: Findings, last_worked: int) -> bool:
    """Return whether a session is old, has nothing waiting to be merged, and would get only a newer date.

    Its findings keep their date, since otherwise every new commit would redraw all the sessions of its repository.
    """
    dates = dict(earlier.repositories)
    return (
        dates.keys() == dict(fresh.repositories).keys()
        and min(dates.values(), default=0) > last_worked + _AT_REST_AFTER_MS
        and UNMERGED not in {*(one.state for one in fresh.commits), *(one.state for one in fresh.pulls)}
        and to_json(fresh._replace(repositories=earlier.repositories)) == to_json(earlier)
    )


def _commit_order(commit: FoundCommit) -> tuple[int, str]:
    return commit.author_time, commit.sha


def _most_settled(alike: Sequence[Found]) -> Found:
    """Choose, among several findings of one commit or pull request, the one whose state is the most final."""
    return min(alike, key=lambda one: (REVERTED, MERGED, UNMERGED, UNKNOWN).index(one.state))
