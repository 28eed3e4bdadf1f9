"""The contract: requests, results, faults, limits, budgets and the action catalogue. No I/O."""
