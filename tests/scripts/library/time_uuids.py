import _uuid
import uuid

made = [uuid.UUID(bytes=_uuid.generate_time_safe()[0]) for _ in range(5)]
print(len(set(made)), {each.version for each in made}, {each.variant for each in made})
