import hashlib
import json

from tortoise import migrations
from tortoise.migrations import operations as ops
from tortoise.migrations.schema_editor.base import BaseSchemaEditor

# The digests of saved notes and of experience covered default values, and cannot be made again without their requests.
# Such a receipt gets its kind in place of its digest, so that any retry of that kind is given the first answer.
HOLDS_ONE_ID = "result NOT LIKE '[%' AND result NOT LIKE '\"%'"


def is_rating(digest: str, result: str) -> bool:
    requests = (json.dumps(["rate", int(result), helpful]) for helpful in (True, False))
    return any(hashlib.sha256(request.encode()).hexdigest() == digest for request in requests)


async def replace_digests(_: object, editor: BaseSchemaEditor) -> None:
    client, last = editor.client, 0
    await client.execute_query("UPDATE receipt SET digest = 'saved notes' WHERE result LIKE '[[%'")
    select = f"SELECT id, digest, result FROM receipt WHERE {HOLDS_ONE_ID}"
    while rows := (await client.execute_query(f"{select} AND id > {last:d} ORDER BY id LIMIT 1000"))[1]:
        if ids := ", ".join(f"{id:d}" for id, digest, result in rows if not is_rating(digest, result)):
            await client.execute_query(f"UPDATE receipt SET digest = 'experience' WHERE id IN ({ids})")
        last = rows[-1][0]


class Migration(migrations.Migration):
    dependencies = [("elysium", "0011_audiences")]

    initial = False

    operations = [ops.RunPython(replace_digests)]
