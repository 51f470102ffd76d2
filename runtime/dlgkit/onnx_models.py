"""Finding a pretrained model's files, and running them on the CPU. Only the extras import this."""

from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download


def fetch(model: str | Path, name: str) -> Path:
    """One file of a folder, or else of a model on Hugging Face, which is downloaded once."""
    if isinstance(model, Path) or Path(model).is_dir():
        return Path(model, name).resolve(strict=True)
    return Path(hf_hub_download(model, name))


def session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
