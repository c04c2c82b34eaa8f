"""Works out what a session got done and what it left open."""
