"""Works out where work was done, and which folders are one project."""
