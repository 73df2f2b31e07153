OPTIONAL__uuid := uuid/uuid.h -luuid uuid-dev
