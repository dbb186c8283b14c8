"""The settings of search. Each is the variable ELYSIUM_ and its name in capitals."""

from pydantic import BaseModel, Field, SecretStr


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
    search_cache_mb: int = Field(
        default=384, ge=1, description="Memory, in MiB, for the vectors and word lists of the agents searched last."
    )
