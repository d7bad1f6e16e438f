"""What other programs call: git's hooks, agents' hooks and forges' CI jobs."""
