FILLER = "\n\n".join(f"Paragraph {number} is about the weather." for number in range(40))


def ids(context):
    return [memory.id for memory in context.memories]


def pointed(context):
    return [memory.id for memory in context.pointers]


def long_note(project, id, title, sentence, **keys):
    project.write(id, f"{FILLER}\n\nOf {id}: {sentence}\n\n{id * 300}", description=title, **keys)
