package dev.freshet.storage.commit;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.access.Definer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserFunction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The JSON in which the journal keeps definitions and progress. The records' component names are the stored format. */
public final class StoredForms {
    /** A definition is its CREATE statement, with what the statement does not say. */
    private record Table(String sql, List<Long> columnIds) {}

    private record View(
            String sql,
            String database,
            Map<String, String> settings,
            List<String> queryColumns,
            List<QualifiedName> sources,
            Map<Long, List<String>> knownColumns,
            Definer definer,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<Long> foldedTables) {}

    private record Plain(String sql) {}

    // Loaded on first use: a query that stores nothing need not wait for it.
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private StoredForms() {}

    public static String write(Object value) {
        Object form = value;
        if (value instanceof TableDefinition table) {
            form = new Table(
                    SqlText.toStore(table.syntax()),
                    table.columns().stream().map(ColumnDefinition::id).toList());
        } else if (value instanceof StreamDefinition stream) {
            form = new Plain(SqlText.of(stream.syntax()));
        } else if (value instanceof UserFunction function) {
            form = new Plain(SqlText.toStore(new Statement.CreateFunction(function, Statement.OnExists.FAIL)));
        } else if (value instanceof ViewDefinition view) {
            form = new View(
                    SqlText.toStore(view.syntax()),
                    view.query().database(),
                    view.query().settings(),
                    view.query().columns(),
                    List.copyOf(view.sources()),
                    view.query().knownColumns(),
                    view.query().definer(),
                    view instanceof ManagedView managed ? managed.foldedTables() : List.of());
        }
        try {
            return Json.MAPPER.writeValueAsString(form);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static <T> T read(String json, Class<T> type) {
        try {
            return Json.MAPPER.readValue(json, type);
        } catch (IOException failure) {
            throw new QueryException(CORRUPTED_DATA, "The stored catalog cannot be read", failure);
        }
    }

    /** What is stored in place of a long text that is only ever compared. */
    public static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }

    public static Map<String, String> marks(String json) {
        Map<String, String> marks = new TreeMap<>();
        read(json, JsonNode.class)
                .properties()
                .forEach(mark -> marks.put(mark.getKey(), mark.getValue().asText()));
        return Collections.unmodifiableMap(marks);
    }

    static TableDefinition table(long id, String json) {
        Table stored = read(json, Table.class);
        Statement.CreateTable create =
                (Statement.CreateTable) Parser.command(stored.sql()).statement();
        List<ColumnDefinition> columns = IntStream.range(0, create.columns().size())
                .mapToObj(i -> new ColumnDefinition(
                        stored.columnIds().get(i), create.columns().get(i)))
                .toList();
        return new TableDefinition(
                id, name(create.name()), columns, create.elements(), create.layout(), create.comment());
    }

    static ViewDefinition view(long id, String json) {
        View stored = read(json, View.class);
        ViewDefinition view = ViewDefinition.of(
                id,
                Parser.command(stored.sql()).statement(),
                stored.database(),
                query -> new StoredQuery(
                        query,
                        stored.database(),
                        stored.settings(),
                        stored.definer(),
                        stored.queryColumns(),
                        new TreeSet<>(stored.sources()),
                        stored.knownColumns()));
        return view instanceof ManagedView managed && stored.foldedTables() != null
                ? managed.folding(stored.foldedTables())
                : view;
    }

    static StreamDefinition stream(long id, String json) {
        Statement.CreateStream create = (Statement.CreateStream)
                Parser.command(read(json, Plain.class).sql()).statement();
        return StreamDefinition.of(id, create, name(create.name()).database());
    }

    static UserFunction function(String json) {
        return ((Statement.CreateFunction)
                        Parser.command(read(json, Plain.class).sql()).statement())
                .function();
    }

    private static QualifiedName name(Name name) {
        return new QualifiedName(requireNonNull(name.database()), name.table());
    }
}
