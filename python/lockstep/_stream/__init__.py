"""The parts of `lockstep.torch.ExactLoader`."""
