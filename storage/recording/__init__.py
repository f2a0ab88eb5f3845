"""Writing what sources say into the history."""

from storage.recording.recorder import Recorded, record

__all__ = ["Recorded", "record"]
