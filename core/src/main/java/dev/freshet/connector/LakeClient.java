package dev.freshet.connector;

import dev.freshet.sql.Expr;
import dev.freshet.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;
/** Keeps one database's connections to buckets and catalogs. */
public interface LakeClient extends AutoCloseable {
    /** The table as it is at this moment. */
    Lake open(LakeAddress address);

    /**
     * Creates the table, or opens one that is there.
     *
     * @param takesAny says that the latter need not have these columns
     */
    Lake create(LakeAddress address, List<Field> columns, @Nullable Expr partitionBy, boolean takesAny);

    @Override
    void close();
}
