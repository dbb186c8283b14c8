"""The shape of a transformer, as its config.json gives it, and whether a graph can be built for it."""

from pydantic import BaseModel, PositiveInt

# These are BERT under other names, except that they count positions from the one after the padding token's id.
ROBERTA_TYPES = ("roberta", "xlm-roberta", "camembert")
SUPPORTED = {
    "model_type": ("bert", *ROBERTA_TYPES),
    "hidden_act": ("gelu",),
    "position_embedding_type": ("absolute",),
    "is_decoder": (False,),
}


class Architecture(BaseModel):
    """A model's config.json. The defaults are those of Transformers, which leaves them out of the file."""

    model_type: str | None = None
    hidden_act: str = "gelu"
    position_embedding_type: str = "absolute"
    is_decoder: bool = False
    architectures: list[str] | None = None
    hidden_size: PositiveInt = 768
    intermediate_size: PositiveInt = 3072
    num_hidden_layers: PositiveInt = 12
    num_attention_heads: PositiveInt = 12
    layer_norm_eps: float = 1e-12
    pad_token_id: int | None = 1

    @property
    def roberta(self) -> bool:
        return self.model_type in ROBERTA_TYPES

    @property
    def classifies(self) -> bool:
        return any(name.endswith("ForSequenceClassification") for name in self.architectures or ())

    def unsupported(self) -> str | None:
        """Why no graph can be built, if that is so."""
        for setting, values in SUPPORTED.items():
            if (value := getattr(self, setting)) not in values:
                return f"its {setting} is {value!r} and not {' or '.join(map(repr, values))}"
        if self.hidden_size % self.num_attention_heads:
            return "its hidden_size is not a multiple of its num_attention_heads"
        return None
