"""What `cycle.py` and `scale.py` share: servers on loopback, and the annotators who work against them."""
