"""Days, trees, chains and costs: pure functions over facts."""
