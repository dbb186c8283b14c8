"""What is read and stored for each table that is searched. The search code calls a row of any of them a note."""

from models.revisions import Source

# The text that is indexed and embedded, in SQL.
TEXT = {
    Source.NOTE: "text",
    Source.MESSAGE: "COALESCE(speaker || ': ', '') || text",
    Source.EXPERIENCE: "text || COALESCE('\n' || result, '')",
}
TAGS = dict.fromkeys(Source, "'[]'") | {Source.NOTE: "tags_json"}
# Each of these tables refers to its rows in a column that is named after theirs, such as `note_id`.
VECTORS = {Source.NOTE: "vector", Source.MESSAGE: "message_vector", Source.EXPERIENCE: "experience_vector"}
