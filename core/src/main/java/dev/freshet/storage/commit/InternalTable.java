package dev.freshet.storage.commit;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.type.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table of the database's own, such as a log. Its columns are stored by position, so their order is the stored format. */
public record InternalTable(String name, List<Field> fields) {
    /** Each scan has new columns. */
    public Plan.Scan scan() {
        Map<Column, String> stored = new LinkedHashMap<>();
        fields.forEach(field -> stored.put(new Column(field.name(), field.type()), "c" + stored.size()));
        return new Plan.Scan(Plan.Scan.UNVERSIONED, name, stored);
    }
}
