"""What can be said of a policy and its logs: proofs, explanations and fitted users."""
