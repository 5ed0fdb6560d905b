package dev.freshet.format.read.text;

import dev.freshet.context.FormatSettings;
import dev.freshet.format.codec.CsvFields;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.FileNotation;
import dev.freshet.format.read.InferredColumns;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.StagedRows;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.FieldConversions;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Plans the rows of text files, whose fields reach DuckDB as {@link StagedRows}. It converts those that are still text. */
public final class TextRows {
    private final TextFormat format;
    private final boolean isCsv;
    private final List<Field> wanted;
    /** The wanted columns, but in CSV each part of a tuple is a field of its own. */
    private final List<Field> fields;

    private final StagedRows staged;
    private final String origin;
    private final Plan scan;

    /** Each file's notation, by the origin with which its rows were staged. */
    private final Map<String, FileNotation> notations = new LinkedHashMap<>();

    public static InputRows read(TextFormat format, List<Source> sources, List<Field> wanted, ReadContext context) {
        return new TextRows(format, sources, wanted, context, false).rows();
    }

    /** The rows of a file whose columns were inferred. */
    public static Plan read(TextStructure structure, List<Source> sources, ReadContext context) {
        return new TextRows(structure.format(), sources, structure.columns(), context, true).plan(context.inferred());
    }

    private TextRows(
            TextFormat format, List<Source> sources, List<Field> wanted, ReadContext context, boolean mayReread) {
        this.format = format;
        this.wanted = wanted;
        isCsv = format.syntax() == TextSyntax.CSV;
        fields = isCsv ? CsvFields.of(wanted) : wanted;
        origin = sources.size() == 1 ? sources.get(0).origin() : "";
        try (StagedRows rows = new StagedRows(context.scratchFiles().get(), fields, !isCsv)) {
            if (mayReread) {
                rows.keepTexts();
            }
            for (Source source : sources) {
                if (rows.size() >= context.neededRows()) {
                    break;
                }
                String own = sources.size() == 1 ? "" : source.origin();
                FileNotation notation = notations.computeIfAbsent(own, key -> new FileNotation(format, source, fields));
                rows.observe(notation);
                BadRows badRows = BadRows.allowedBy(format);
                notation.setDelimiter(RowArranger.read(
                        format,
                        source,
                        fields,
                        badRows,
                        new Staging(source, own, rows, notation, badRows, context.neededRows())));
                badRows.warning().ifPresent(context.warnings());
            }
            scan = rows.finish();
            staged = rows;
        }
    }

    /** Stages the rows of one file, or of a part of it. */
    private final class Staging implements RowArranger.Output {
        private final Source source;
        private final String place;
        private final String own;
        private final StagedRows rows;
        private final FileNotation notation;
        private final BadRows badRows;
        private final long neededRows;

        /** @param own is the origin with which its rows are staged */
        Staging(Source source, String own, StagedRows rows, FileNotation notation, BadRows badRows, long neededRows) {
            this.source = source;
            this.place = source.origin();
            this.own = own;
            this.rows = rows;
            this.notation = notation;
            this.badRows = badRows;
            this.neededRows = neededRows;
        }

        @Override
        public void accept(Row row, int[] cells) {
            if (format.syntax().isJsonStrings()) {
                recognizeNulls(fields, row, cells);
            }
            if (badRows.admits(row, cells, fields, place)) {
                rows.add(row, cells, own);
            }
        }

        /** A later row may have to tell what the needed ones mean. */
        @Override
        public boolean suffices() {
            return rows.size() >= neededRows && notation.isClear();
        }

        @Override
        public boolean takesParts() {
            return rows.isLarge();
        }

        @Override
        public RowArranger.Part newPart() {
            StagedRows partRows = rows.newPart();
            FileNotation partNotation = new FileNotation(format, source, fields);
            partRows.observe(partNotation);
            Staging part = new Staging(source, own, partRows, partNotation, BadRows.none(format), Long.MAX_VALUE);
            return new RowArranger.Part() {
                @Override
                public void accept(Row row, int[] cells) {
                    part.accept(row, cells);
                }

                @Override
                public Runnable finish() {
                    partRows.flush();
                    return () -> {
                        rows.take(partRows);
                        notation.add(partNotation);
                    };
                }
            };
        }
    }

    /** Marks the cells that spell NULL in a JSON format of strings. In a String column that cannot hold NULL, that spelling is just text. */
    public static void recognizeNulls(List<Field> fields, Row row, int[] cells) {
        for (int i = 0; i < cells.length; i++) {
            Type type = fields.get(i).type();
            if (cells[i] != ColumnMatcher.NONE && (type.isNullable() || !ValuePrinter.isText(type))) {
                row.recognizeNull(cells[i], ValuePrinter.isText(type));
            }
        }
    }

    private InputRows rows() {
        Map<String, Expression> values = new LinkedHashMap<>();
        Map<String, Expression> missing = new HashMap<>();
        int first = 0;
        for (Field column : wanted) {
            int width = isCsv ? CsvFields.of(List.of(column)).size() : 1;
            List<Integer> own = IntStream.range(first, first + width).boxed().toList();
            first += width;
            if (own.stream().anyMatch(staged::isGiven)) {
                Iterator<Integer> next = own.iterator();
                values.put(
                        column.name(),
                        isCsv
                                ? CsvFields.assemble(column.type(), part -> value(next.next(), part))
                                : value(next.next(), column.type()));
                List<Expression> lacking = own.stream()
                        .map(field ->
                                staged.isMissing(field, fields.get(field).type().isNullable()))
                        .toList();
                if (!lacking.contains(Expressions.FALSE)) {
                    missing.put(column.name(), Expressions.and(lacking));
                }
            }
        }
        return new InputRows(scan, values, missing);
    }

    private Plan plan(InferredColumns inferred) {
        Plan complete = rows().withTypeDefaults(wanted);
        return complete instanceof Plan.Project project && wanted.equals(fields)
                ? inferred.over(project.input(), wanted, project.expressions(), this::reread)
                : complete;
    }

    private Expression value(int field, Type type) {
        Expression value = rewritten(field, staged.text(field), type)
                .map(text -> staged.rewrittenValue(field, parse(field, text, type)))
                .orElseGet(() -> staged.value(field, () -> parse(field, staged.text(field), type)));
        return staged.mayLackValue(field) ? StagedRows.orDefault(value, type) : value;
    }

    /** A field as another type than it was read for. NULL and nothing give NULL where the type allows. */
    private Expression reread(int field, Type type) {
        Expression text = Types.isString(type)
                ? staged.text(field)
                : Expressions.call("nullIf", staged.text(field), Expressions.literal(""));
        return StagedRows.orDefault(
                parse(field, rewritten(field, text, type).orElse(text), type.orNull()), type.orNull());
    }

    /** The field's text in the usual notation, if some file has it in another. */
    private Optional<Expression> rewritten(int field, Expression text, Type type) {
        Map<Notation, List<String>> origins = new EnumMap<>(Notation.class);
        notations.forEach((own, file) -> file.settle(field, type)
                .ifPresent(notation -> origins.computeIfAbsent(notation, key -> new ArrayList<>())
                        .add(own)));
        if (origins.isEmpty()) {
            return Optional.empty();
        }
        Expression name = Expressions.literal("");
        for (Map.Entry<Notation, List<String>> files : origins.entrySet()) {
            Expression own = Expressions.literal(files.getKey().name());
            Expression list = new Expression.Literal(new Type.Array(Types.STRING), files.getValue());
            name = files.getValue().size() == notations.size()
                    ? own
                    : Expressions.call("if", Expressions.call("has", list, staged.origin()), own, name);
        }
        List<Expression> arguments = List.of(text, name);
        List<Term> terms = Expressions.terms(arguments);
        return Optional.of(Expressions.apply(
                "CAST", arguments, FieldConversions.rewrite(terms.get(0), terms.get(1)), Stability.IMMUTABLE));
    }

    private Expression parse(int field, Expression text, Type type) {
        List<Expression> arguments = List.of(text, staged.line());
        List<Term> terms = Expressions.terms(arguments);
        Term value = FieldConversions.parse(
                terms.get(0),
                type,
                terms.get(1),
                origin + ", column " + Quoting.backQuoted(fields.get(field).name()),
                format.syntax().isJson(),
                format.settings().get(FormatSettings.TIME_INPUT));
        return Expressions.apply("CAST", arguments, value, Stability.IMMUTABLE);
    }
}
