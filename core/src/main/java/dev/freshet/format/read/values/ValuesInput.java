package dev.freshet.format.read.values;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.names.Scope;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Source;
import dev.freshet.format.file.Texts;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.function.cast.CheckedCasts;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueConverter;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plans the rows of INSERT .. VALUES. Literals are converted here, so that an error names its row and column. */
public record ValuesInput(Analyzer analyzer, List<Field> wanted) {
    /** The format Values. */
    public record Reader() implements InputFormat {
        @Override
        public ReceivedRows receive(List<Source> sources, List<Field> wanted, ReadContext context) {
            List<List<Expr>> rows = new ArrayList<>();
            for (Source source : sources) {
                try (InputStream stream = source.open()) {
                    rows.addAll(Parser.rows(Texts.values(stream, context.settings())));
                } catch (IOException failure) {
                    throw source.unreadable(failure);
                }
            }
            return (transaction, analyzer) -> new ValuesInput(analyzer, wanted).plan(rows);
        }

        @Override
        public Plan infer(List<Source> sources, ReadContext context, Transaction transaction) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Inferring the columns of the Values format is not supported. Give them as the third argument of file()");
        }
    }

    public InputRows plan(List<List<Expr>> rows) {
        return plan(rows, true);
    }

    private InputRows plan(List<List<Expr>> rows, boolean wraps) {
        int width = wanted.size();
        List<List<Expression>> cells = new ArrayList<>();
        boolean[] everMissing = new boolean[width];
        for (List<Expr> row : rows) {
            if (row.size() != width) {
                throw new QueryException(
                        NUMBER_OF_COLUMNS_DOESNT_MATCH,
                        row.isEmpty() ? Position.NONE : row.get(0).position(),
                        "Row %d has %d values, but the INSERT needs %d".formatted(cells.size() + 1, row.size(), width));
            }
            List<Expression> values = new ArrayList<>(width);
            for (int i = 0; i < width; i++) {
                everMissing[i] |= isMissing(row.get(i), i);
                values.add(value(row.get(i), i, cells.size() + 1, wraps));
            }
            cells.add(values);
        }
        List<Column> columns = new ArrayList<>();
        Map<String, Expression> values = new LinkedHashMap<>();
        Map<String, Expression> missing = new HashMap<>();
        for (Field field : wanted) {
            columns.add(new Column(field.name(), field.type()));
            values.put(field.name(), columns.get(columns.size() - 1));
        }
        for (int i = 0; i < width; i++) {
            if (everMissing[i]) {
                columns.add(new Column("missing", Types.UINT8));
                missing.put(wanted.get(i).name(), columns.get(columns.size() - 1));
                for (int row = 0; row < rows.size(); row++) {
                    cells.get(row).add(isMissing(rows.get(row).get(i), i) ? Expressions.TRUE : Expressions.FALSE);
                }
            }
        }
        return new InputRows(new Plan.Values(columns, cells), values, missing, () -> plan(rows, false));
    }

    private boolean isMissing(Expr cell, int column) {
        return cell instanceof Expr.Default
                || (cell instanceof Expr.Literal literal
                        && literal.value() == null
                        && !wanted.get(column).type().isNullable());
    }

    private Expression value(Expr cell, int column, int row, boolean wraps) {
        Type type = wanted.get(column).type();
        if (cell instanceof Expr.Default) {
            return Expressions.defaultOf(type);
        }
        try {
            if (LiteralValues.covers(cell, type)) {
                return new Expression.Literal(type, new LiteralValues(wraps).read(cell, type));
            }
            Expression value = analyzer.scalar(cell, Scope.EMPTY);
            if (!wraps && CheckedCasts.mayWrap(value.type(), type)) {
                return ColumnDefaults.forStorage(InputRows.converted(value, wanted.get(column)), type);
            }
            return value instanceof Expression.Literal literal && !(type.base() instanceof Type.AggregateState)
                    ? new Expression.Literal(type, ValueConverter.convert(literal.value(), literal.type(), type))
                    : ColumnDefaults.forStorage(value, type);
        } catch (QueryException failure) {
            throw failure.within("in row %d, column %s"
                            .formatted(
                                    row, Quoting.backQuoted(wanted.get(column).name())))
                    .at(cell.position());
        }
    }
}
