"""Works out days, trees, chains and costs, with pure functions over facts."""
