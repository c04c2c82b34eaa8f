"""Works out what shell commands and their output prove, whichever agent ran them: commits, pull requests and tests."""
