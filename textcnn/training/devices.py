"""Which device trains. Only workers and the command line ask, since asking may start CUDA."""

import torch

from textcnn.messages import Message, UserError


def choose_device(wanted: str) -> tuple[torch.device, Message]:
    """The device, and why it is that one."""
    if wanted == "cpu":
        return torch.device("cpu"), Message("It was asked for.")
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted != "auto":
        if not present[wanted]:
            raise UserError(
                "The device {device} is not available. {reason} Choose auto or cpu instead.",
                device=wanted,
                reason=_why_no_cuda() if wanted == "cuda" else Message("No Apple GPU was found."),
            )
        return torch.device(wanted), Message("It was asked for.")
    if present["cuda"]:
        return torch.device("cuda"), Message("An NVIDIA GPU was found.")
    if present["mps"]:
        untested = Message("The Apple GPU is untested, so it trains only if mps is asked for.")
        return torch.device("cpu"), untested
    return torch.device("cpu"), _why_no_cuda()


def is_on_cpu(wanted: str) -> bool:
    return wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available())


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA's allocator has an exception type of its own.
    said = isinstance(error, RuntimeError) and any(
        words in str(error) for words in ("out of memory", "allocate memory", "not enough memory")
    )
    return said or isinstance(error, MemoryError | torch.OutOfMemoryError)


def _why_no_cuda() -> Message:
    if torch.version.cuda is None:
        return Message("This build of PyTorch has no CUDA support.")
    return Message("No NVIDIA GPU with a working driver was found.")
