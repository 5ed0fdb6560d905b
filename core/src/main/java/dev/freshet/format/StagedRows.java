package dev.freshet.format;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Rows on their way through a {@link StagingFile}, and the plan that reads them back as text. */
final class StagedRows implements AutoCloseable {
    private final Path path;
    private final List<Field> fields;
    private final StagingFile file;
    private final Column line = new Column("line", Types.STRING);
    private final List<Column> texts;
    private final Column nullMarks = new Column("nulls", Types.STRING.orNull());

    /** @param emptyIsText says that the format writes the empty string as nothing at all */
    StagedRows(Path path, List<Field> fields, boolean emptyIsText) {
        this.path = path;
        this.fields = fields;
        texts = fields.stream()
                .map(field -> new Column(field.name(), Types.STRING.orNull()))
                .toList();
        try {
            file = new StagingFile(path, fields, emptyIsText);
        } catch (IOException failure) {
            throw StagingFile.unwritable(failure);
        }
    }

    /** @param origin follows the line's number */
    void add(Row row, int[] cells, String origin) {
        file.add(row, cells, origin);
    }

    /** The rows from here to the next mark can be taken back. */
    void mark() {
        file.mark();
    }

    void returnToMark() {
        file.returnToMark();
    }

    Plan finish() {
        FileLayout.Text layout = file.finish();
        List<Column> columns = Plans.concat(Plans.concat(List.of(line), texts), List.of(nullMarks));
        return layout.bytes() == 0
                ? Plans.empty(columns)
                : new Plan.FileScan(
                        layout,
                        List.of(path.toString()),
                        Plans.zip(
                                columns,
                                IntStream.range(0, columns.size())
                                        .mapToObj(FileLayout.Text::column)
                                        .toList()));
    }

    List<Field> fields() {
        return fields;
    }

    Column line() {
        return line;
    }

    Column text(int field) {
        return texts.get(field);
    }

    boolean isGiven(int field) {
        return file.isGiven(field);
    }

    boolean mayLackText(int field) {
        return file.isEverLeftOut(field) || file.isEverNull(field);
    }

    /** NULL stands for the default too, where the column cannot hold it. */
    Expression isMissing(int field, boolean nullable) {
        if (!file.isEverLeftOut(field) && (nullable || !file.isEverNull(field))) {
            return Expressions.FALSE;
        }
        Expression isNull = Expressions.call("isNull", texts.get(field));
        if (!nullable || !file.isEverNull(field)) {
            return isNull;
        }
        Expression marked =
                Expressions.call("like", nullMarks, Expressions.literal("%" + StagingFile.nullMark(field) + "%"));
        return Expressions.and(List.of(isNull, Expressions.isNotTrue(marked)));
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException failure) {
            throw StagingFile.unwritable(failure);
        }
    }
}
