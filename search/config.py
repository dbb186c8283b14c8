"""The settings of search. Each is the variable ELYSIUM_ and its name in capitals."""

from pydantic import BaseModel, Field, SecretStr

from search.vectors.loading import is_none


class SearchConfig(BaseModel):
    meili_url: str | None = Field(
        default=None,
        pattern=r"^https?://\S+$",
        description="A Meilisearch to use. Without it the server runs its own.",
    )
    meili_key: SecretStr | None = Field(default=None, description="The key of that Meilisearch.")
    embedding_model: str = Field(
        default="Xenova/all-MiniLM-L6-v2",
        description="The embedding model: a Hugging Face name, a folder, or `none` to search by words alone.",
    )
    reranker_model: str = Field(
        default="cross-encoder/ms-marco-MiniLM-L6-v2",
        description="The cross-encoder of a thorough search: a Hugging Face name, a folder, or `none`. "
        "The default is `none` if the embedding model is.",
    )
    search_cache_mb: int = Field(
        default=384, ge=1, description="The most memory, in MiB, for the vectors and word lists of the scopes in use."
    )

    @property
    def reranker(self) -> str:
        """The reranker to load. Whoever has turned the embedding model off wants no other downloaded unasked."""
        unasked = "reranker_model" not in self.model_fields_set
        return "none" if unasked and is_none(self.embedding_model) else self.reranker_model
