"""The part of `lockstep run` that lives inside the ranks. It observes, stands in for GPUs, and
reports. The referee, which is C++, judges. See docs/development/architecture.md."""
