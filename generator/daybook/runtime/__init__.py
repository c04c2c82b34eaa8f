"""This package has the plumbing that the stages share: worker processes, atomic files, locks and a cache."""
