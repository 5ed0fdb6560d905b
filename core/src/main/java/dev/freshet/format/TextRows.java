package dev.freshet.format;

import dev.freshet.function.FieldConversions;
import dev.freshet.function.Stability;
import dev.freshet.function.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Plans the rows of text files: DuckDB reads their fields as text from a {@link StagingFile}, and converts them. */
final class TextRows {
    private final TextFormat format;
    private final List<Field> wanted;
    /** The wanted columns, but in CSV each part of a tuple is a field of its own. */
    private final List<Field> fields = new ArrayList<>();

    private final StagingFile staged;
    private final String origin;
    private final Column line = new Column("line", Types.STRING);
    private final List<Column> texts;
    private final Column nullMarks = new Column("nulls", Types.STRING.orNull());
    private final Plan scan;

    TextRows(TextFormat format, List<Source> sources, List<Field> wanted, Path scratch) {
        this.format = format;
        this.wanted = wanted;
        wanted.forEach(column -> fields.addAll(parts(column)));
        origin = sources.size() == 1 ? sources.get(0).origin() : "";
        texts = fields.stream()
                .map(field -> new Column(field.name(), Types.STRING.orNull()))
                .toList();
        FileLayout.Text layout;
        try (StagingFile file = new StagingFile(scratch, fields, format.syntax() != InputFormat.Syntax.CSV)) {
            for (Source source : sources) {
                String own = sources.size() == 1 ? "" : source.origin();
                RowArranger.read(format, source, fields, (row, cells) -> file.add(row, cells, own));
            }
            layout = file.finish();
            staged = file;
        } catch (IOException failure) {
            throw StagingFile.unwritable(failure);
        }
        List<Column> columns = Plans.concat(Plans.concat(List.of(line), texts), List.of(nullMarks));
        scan = layout.bytes() == 0
                ? Plans.empty(columns)
                : new Plan.FileScan(
                        layout,
                        List.of(scratch.toString()),
                        Plans.zip(
                                columns,
                                IntStream.range(0, columns.size())
                                        .mapToObj(FileLayout.Text::column)
                                        .toList()));
    }

    private List<Field> parts(Field column) {
        List<Field> parts = new ArrayList<>();
        if (format.syntax() == InputFormat.Syntax.CSV) {
            CsvWriter.flatten(column.name(), column.type(), parts);
        } else {
            parts.add(column);
        }
        return parts;
    }

    InputRows rows() {
        Map<String, Expression> values = new LinkedHashMap<>();
        Map<String, Expression> missing = new HashMap<>();
        int first = 0;
        for (Field column : wanted) {
            List<Integer> own =
                    IntStream.range(first, first + parts(column).size()).boxed().toList();
            first += own.size();
            if (own.stream().anyMatch(staged::isGiven)) {
                values.put(column.name(), value(column.type(), own.iterator()));
                List<Expression> lacking = own.stream().map(this::isMissing).toList();
                if (!lacking.contains(Expressions.FALSE)) {
                    missing.put(column.name(), Expressions.and(lacking));
                }
            }
        }
        return new InputRows(scan, values, missing);
    }

    /** The rows as those of a file whose columns were inferred. */
    Plan plan(InferredColumns inferred) {
        Plan complete = rows().withTypeDefaults(wanted);
        return complete instanceof Plan.Project project && wanted.equals(fields)
                ? inferred.over(project.input(), wanted, project.expressions(), this::reread)
                : complete;
    }

    private Expression value(Type type, Iterator<Integer> own) {
        if (format.syntax() == InputFormat.Syntax.CSV
                && type.base() instanceof Type.Tuple tuple
                && !tuple.fields().isEmpty()) {
            List<Expression> parts = new ArrayList<>();
            tuple.fields().forEach(part -> parts.add(value(part, own)));
            return Expressions.cast(Expressions.call("tuple", parts), type);
        }
        int field = own.next();
        return parse(field, texts.get(field), type, staged.isEverLeftOut(field) || staged.isEverNull(field));
    }

    /** A field as another type than it was read for. NULL and nothing give NULL where the type allows. */
    private Expression reread(int field, Type type) {
        Expression text = Types.isString(type)
                ? texts.get(field)
                : Expressions.call("nullIf", texts.get(field), Expressions.literal(""));
        return parse(field, text, type.orNull(), true);
    }

    private Expression parse(int field, Expression text, Type type, boolean mayBeNull) {
        List<Expression> arguments = List.of(text, line);
        List<Term> terms = Expressions.terms(arguments);
        Term value = FieldConversions.parse(
                terms.get(0),
                type,
                terms.get(1),
                origin + ", column " + Quoting.backQuoted(fields.get(field).name()),
                format.syntax().isJson());
        return Expressions.apply(
                "CAST", arguments, mayBeNull ? FieldConversions.orDefault(value, type) : value, Stability.IMMUTABLE);
    }

    /** NULL stands for the default too, where the type cannot hold it. */
    private Expression isMissing(int field) {
        boolean nullable = fields.get(field).type().isNullable();
        if (!staged.isEverLeftOut(field) && (nullable || !staged.isEverNull(field))) {
            return Expressions.FALSE;
        }
        Expression isNull = Expressions.call("isNull", texts.get(field));
        if (!nullable || !staged.isEverNull(field)) {
            return isNull;
        }
        Expression marked =
                Expressions.call("like", nullMarks, Expressions.literal("%" + StagingFile.nullMark(field) + "%"));
        return Expressions.and(List.of(isNull, Expressions.isNotTrue(marked)));
    }
}
