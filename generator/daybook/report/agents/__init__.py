"""Works out which agent delegated to which, and how each run ended."""
