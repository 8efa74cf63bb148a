"""The in-process back end, on a tiny vision-language model with random weights."""

import io
from typing import Literal

import pytest
from PIL import Image
from pydantic import BaseModel, Field

from ml.llm.asking import ask
from ml.llm.backend import Limits, TooLong, Unavailable
from ml.llm.local import LocalModel

TEMPLATE = (
    "{% for message in messages %}{% for part in message.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}{% endfor %}"
)


class Sight(BaseModel):
    state: Literal["着火", "intact"]
    count: int = Field(ge=0, le=99)
    words: str = Field(max_length=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import tokenizers
    import torch
    import transformers

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    by_byte = tokenizers.Tokenizer(tokenizers.models.BPE({letter: code for code, letter in enumerate(alphabet)}, []))
    by_byte.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    by_byte.decoder = tokenizers.decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=by_byte, eos_token="<end>", extra_special_tokens={"image_token": "<image>"}
    )
    pictures = transformers.CLIPImageProcessorPil(size={"shortest_edge": 16}, crop_size={"height": 16, "width": 16})
    processor = transformers.LlavaProcessor(
        pictures, tokenizer, 8, "default", chat_template=TEMPLATE, num_additional_image_tokens=1
    )
    size = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    configuration = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(image_size=16, patch_size=8, **size),
        text_config=transformers.LlamaConfig(
            vocab_size=len(tokenizer) + 6, eos_token_id=tokenizer.eos_token_id, **size
        ),
        image_token_index=tokenizer.image_token_id,
        vision_feature_layer=-1,
    )
    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("model")
    transformers.LlavaForConditionalGeneration(configuration).save_pretrained(path)
    processor.save_pretrained(path)
    return str(path)


def asked(folder, limits=None, **options):
    backend = LocalModel(folder, limits or Limits(reply_tokens=120))
    return ask(backend, Sight, instructions="Look.", material="堆场 <image>", **options)


def test_even_a_random_model_keeps_to_the_schema_and_is_given_the_picture(folder):
    jpeg = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(jpeg, "JPEG")
    without, with_picture = asked(folder), asked(folder, pictures=[jpeg.getvalue()], temperature=1)
    assert {without.value.state, with_picture.value.state} <= {"着火", "intact"}
    assert with_picture.usage.prompt_tokens == without.usage.prompt_tokens + 4


@pytest.mark.parametrize(
    ("limits", "error", "words"),
    [
        (Limits(reply_tokens=5), TooLong, "cut off"),
        (Limits(context_tokens=200, reply_tokens=120), TooLong, "context"),
        (Limits(seconds=1e-6), Unavailable, "did not answer"),
    ],
)
def test_limits(folder, limits, error, words):
    with pytest.raises(error, match=words):
        asked(folder, limits)


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(Unavailable, match="could not be loaded"):
        asked(str(tmp_path))
