"""What to tell the user when something cannot be stored."""

import errno

from textcnn import paths
from textcnn.messages import Message

DISK_FULL = Message("The disk is full. Delete some runs or data sets, and try again.")
SHARED = Message("The whole class shares this, so it cannot be changed. Train your own instead.")


def storage_advice(error: BaseException) -> Message | None:
    """None for any error but a full disk, a full workspace and a place that is not ours."""
    if isinstance(error, paths.QuotaError):
        return Message(
            "Your workspace would pass its limit of {most} MB. Delete some runs or data sets, "
            "and try again.",
            most=error.most // 10**6,
        )
    if isinstance(error, paths.TakenError):
        return Message(
            "{path} is there already, and TextCNN Lab did not write it as it is now. Move it, or "
            "choose another place.",
            path=error.filename,
        )
    if isinstance(error, paths.ReadOnlyError):
        return SHARED
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    return None
