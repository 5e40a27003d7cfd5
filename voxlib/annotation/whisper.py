"""OpenAI's Whisper, through the transformers library of the extra `whisper`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from validation.errors import InputError

RATE = 16000


class Whisper:
    """A model from a folder, or by its name on the Hugging Face hub, which is asked only the first time."""

    def __init__(self, model: str, language: str | None) -> None:
        try:
            import torch  # noqa: F401 - transformers imports without it, and fails later
            import transformers
        except ImportError as error:
            raise InputError(
                "Transcription needs voxlib's extra `whisper`, which is not installed. To add what it holds, "
                "run: pip install torch transformers"
            ) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        local = Path(model).is_dir()
        try:
            try:
                self._load(model, offline=True)
            except (OSError, TypeError):
                if local:
                    raise
                self._load(model, offline=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            elsewhere = "Check the name and the internet connection, or give --model a folder with a copy."
            remedy = "It must hold the model's files as on the hub." if local else elsewhere
            raise InputError(f"{model}: cannot be loaded as a Whisper model. {remedy}") from error
        self._options = self._language_options(model, language)

    def _load(self, model: str, *, offline: bool) -> None:
        from transformers import AutoConfig, WhisperForConditionalGeneration, WhisperProcessor

        config = AutoConfig.from_pretrained(model, local_files_only=offline, trust_remote_code=False)
        if config.model_type != "whisper":
            raise ValueError(model)
        self._processor = WhisperProcessor.from_pretrained(model, local_files_only=offline)
        self._model = WhisperForConditionalGeneration.from_pretrained(
            model, local_files_only=offline, use_safetensors=True, dtype="float32"
        )

    def _language_options(self, model: str, language: str | None) -> dict[str, str | None]:
        from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

        known = getattr(self._model.generation_config, "lang_to_id", None)
        code = language and TO_LANGUAGE_CODE.get(language.lower(), language.lower())
        if code and f"<|{code}|>" not in (known or ["<|en|>"]):
            raise InputError(
                f"--language {language}: not one that {model} knows. Give a code such as en or lt."
            )
        return {"task": "transcribe", "language": code} if known else {}

    def hear(self, samples: NDArray[np.float32]) -> str:
        """The words of up to 30 s at RATE. Decoding is greedy, so the same samples give the same words."""
        features = self._processor(
            samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        tokens = self._model.generate(**features, **self._options)
        return " ".join(self._processor.batch_decode(tokens, skip_special_tokens=True)[0].split())
