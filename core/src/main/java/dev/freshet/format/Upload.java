package dev.freshet.format;

import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.type.Field;
import java.io.OutputStream;
import java.util.List;

/** A client that is asked for an INSERT's rows once their columns are known, as in the native protocol. */
public interface Upload {
    /**
     * Writes all the rows to the file, in the format Native.
     *
     * @param declared are all the columns of the table, with their defaults
     */
    void upload(List<Field> columns, List<ColumnDeclaration> declared, OutputStream file);
}
