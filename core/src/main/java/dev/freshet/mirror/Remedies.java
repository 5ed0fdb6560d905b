package dev.freshet.mirror;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.connector.source.UnfitValue;
import dev.freshet.type.Quoting;

/** Says why a table was stopped, together with the way on. */
final class Remedies {
    private Remedies() {}

    static String forTable(String database, String table, String reason) {
        return "%s. ATTACH TABLE %s copies it anew".formatted(reason, new QualifiedName(database, table));
    }

    static String forValue(String database, UnfitValue unfit) {
        return forTable(
                database,
                unfit.table(),
                "%s. Correct the value in the source, or keep the column's text with ALTER DATABASE %s MODIFY SETTING %s = %s"
                        .formatted(
                                unfit.getMessage(),
                                Quoting.identifier(database),
                                MirrorSettings.AS_TEXT.name(),
                                Quoting.string(unfit.table() + "." + unfit.column())));
    }
}
