"""The learner that asks an oracle. Each rule that it keeps has passed the oracle's tests."""
