"""The ways of learning a policy, each behind the protocol in `protocol.py`."""
