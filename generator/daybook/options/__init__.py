"""What a run is to do: flags, the config file, dates."""
