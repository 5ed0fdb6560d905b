package dev.freshet.catalog;

import static java.util.Objects.requireNonNull;

import dev.freshet.error.Position;
import dev.freshet.format.codec.Header;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A dictionary is a view with a key, and a lookup in it is a join. On a local source it stores nothing, so it is always
 * current. The rows of a source on another host are loaded into its inner table.
 */
public record DictionaryView(Header header, Dictionary dictionary) implements ViewDefinition {
    private static final String COLUMN_PREFIX = ".column";
    private static final String TABLE_PREFIX = INNER_PREFIX + "dictionary.";

    public static boolean isInnerTable(QualifiedName name) {
        return name.table().startsWith(TABLE_PREFIX);
    }

    /** The query that gives a dictionary's columns. */
    static Query queryOf(Dictionary dictionary) {
        Dictionary.Source source = dictionary.source();
        if (source.web() != null) {
            return source.web().query(dictionary.fields());
        }
        if (source.query() != null) {
            return source.query();
        }
        List<Expr> items = dictionary.inOrder().stream()
                .map(column -> Objects.requireNonNullElse(
                        column.expression(), new Expr.Identifier(List.of(column.name()), Position.NONE)))
                .toList();
        List<Expr> named = IntStream.range(0, items.size())
                .<Expr>mapToObj(i -> new Expr.Aliased(items.get(i), COLUMN_PREFIX + i, Position.NONE))
                .toList();
        return Query.Select.of(named, new From.Table(requireNonNull(source.table())), source.where());
    }

    /** Whether the source is a table's plain columns, so that it is known without analysis what the dictionary reads. */
    public boolean namesOnlyItsTable() {
        return dictionary.source().table() != null
                && dictionary.source().where() == null
                && dictionary.columns().stream().allMatch(column -> column.expression() == null);
    }

    /** The names that {@link #queryOf} gives to the columns of a table. */
    public List<String> queryColumns() {
        return IntStream.range(0, dictionary.inOrder().size())
                .mapToObj(i -> COLUMN_PREFIX + i)
                .toList();
    }

    @Override
    public DictionaryView with(Header other) {
        return new DictionaryView(other, dictionary);
    }

    @Override
    public Optional<QualifiedName> innerTable() {
        return dictionary.source().web() == null
                ? Optional.empty()
                : Optional.of(new QualifiedName(name().database(), TABLE_PREFIX + id()));
    }

    @Override
    public Set<QualifiedName> reads() {
        return innerTable().map(Set::of).orElseGet(this::sources);
    }

    @Override
    public String engine() {
        return "Dictionary";
    }

    @Override
    public List<String> columnNames() {
        return dictionary.inOrder().stream().map(Dictionary.Attribute::name).toList();
    }

    @Override
    public Statement syntax() {
        return new Statement.CreateDictionary(name().syntax(), Statement.OnExists.FAIL, dictionary, comment());
    }
}
