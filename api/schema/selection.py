"""What a query selects below a field, so that its resolver can leave out costly work."""

from graphql import FieldNode, value_from_ast_untyped

from api.schema import cost
from api.schema.context import Info


def selected_names(info: Info) -> set[str]:
    """Strawberry's `selected_fields` would convert the whole selection, which costs as much as ranking does."""
    fragments = cost.fragments_of(info.context.document)

    def is_included(field: FieldNode) -> bool:
        return all(
            value_from_ast_untyped(directive.arguments[0].value, info.variable_values)
            == (directive.name.value == "include")
            for directive in field.directives or ()
            if directive.name.value in ("skip", "include") and directive.arguments
        )

    selections = filter(None, (node.selection_set for node in info._raw_info.field_nodes))
    fields = (field for selected in selections for field in cost.fields_in(selected, fragments))
    return {field.name.value for field in fields if is_included(field)}
