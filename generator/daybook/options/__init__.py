"""Works out what a run is to do from its flags, the config file and the dates typed."""
