package dev.freshet.system.tables;

import static java.util.stream.Collectors.joining;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.LoadStatus;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.sql.tree.WebSource;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.Visibility;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The system tables of dictionaries, of dropped tables, and of tables' indexes and projections. */
final class ElementTables {
    private static final long LAST_DATE_TIME = 0xFFFF_FFFFL;

    private ElementTables() {}

    static void addTo(SystemCatalog catalog) {
        Visibility ofTables = Visibility.ofDefinitions("table", Privilege.SHOW_COLUMNS);
        catalog.add(
                "dictionaries", Visibility.ofDefinitions("name", Privilege.SHOW_COLUMNS), ElementTables::dictionaries);
        catalog.add("data_skipping_indices", ofTables, ElementTables::indexes);
        catalog.add("projections", ofTables, ElementTables::projections);
        catalog.add("dropped_tables", Visibility.OPEN, ElementTables::dropped);
    }

    private static Plan dropped(SystemCatalog.Request read) {
        List<State.Dropped> shown = read.state().dropped().values().stream()
                .filter(each -> each.belongsTo(read.reader()))
                .sorted(Comparator.comparing(State.Dropped::at)
                        .thenComparing(each -> each.object().id()))
                .toList();
        return Rows.table("""
                index UInt32, database String, table String, uuid UUID, engine String, metadata_dropped_path String,
                table_dropped_time DateTime, kept_until DateTime""", IntStream.range(0, shown.size()).mapToObj(i -> {
            State.Dropped each = shown.get(i);
            Definition object = each.object();
            return Rows.row(
                    (long) i,
                    object.name().database(),
                    object.name().table(),
                    Definition.uuid(object),
                    object.engine(),
                    "",
                    Instant.ofEpochSecond(each.at() / 1000),
                    Instant.ofEpochSecond(Math.min((each.at() + each.keptMillis()) / 1000, LAST_DATE_TIME)));
        }));
    }

    private static Plan dictionaries(SystemCatalog.Request read) {
        return Rows.table("""
                database String, name String, uuid UUID, status String, origin String, type String, `key.names` Array(String), `key.types` Array(String),
                `attribute.names` Array(String), `attribute.types` Array(String), bytes_allocated UInt64, source String, lifetime_min UInt64, lifetime_max UInt64,
                last_successful_update_time DateTime, error_count UInt64, last_exception String, comment String""", read.schema().all(DictionaryView.class).stream().map(view -> {
            Dictionary dictionary = view.dictionary();
            WebSource web = dictionary.source().web();
            LoadStatus status = LoadStatus.of(read.state(), view);
            Dictionary.Lifetime lifetime =
                    Objects.requireNonNullElse(dictionary.lifetime(), new Dictionary.Lifetime(0, 0));
            return Rows.row(
                    view.name().database(),
                    view.name().table(),
                    Definition.uuid(view),
                    web == null || status.hasRows() ? "LOADED" : "FAILED",
                    Definition.uuid(view).toString(),
                    Stream.of(dictionary.layout().name().replace("IP_", "").split("_"))
                            .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                            .collect(joining()),
                    dictionary.keys(),
                    dictionary.inOrder().stream()
                            .limit(dictionary.keys().size())
                            .map(key -> dictionary.typeOf(key).toString())
                            .toList(),
                    dictionary.attributes().stream()
                            .map(Dictionary.Attribute::name)
                            .toList(),
                    dictionary.attributes().stream()
                            .map(column -> column.type().toString())
                            .toList(),
                    BigInteger.ZERO,
                    web != null
                            ? web.shownUrl()
                            : "ClickHouse: "
                                    + view.sources().stream()
                                            .map(QualifiedName::toString)
                                            .collect(joining(", ")),
                    BigInteger.valueOf(lifetime.min()),
                    BigInteger.valueOf(lifetime.max()),
                    Instant.ofEpochSecond(status.loadedAt() / 1000),
                    BigInteger.valueOf(status.failures()),
                    exception(read.reader(), view, status),
                    Objects.requireNonNullElse(view.comment(), ""));
        }));
    }

    /** An error may quote the source's rows, so it is for those who may read them all. */
    private static String exception(Authority reader, DictionaryView view, LoadStatus status) {
        return status.failures() == 0 || reader.seesAllOf(view.name().place())
                ? status.exception()
                : "The last load failed";
    }

    private static Stream<TableDefinition> tables(SystemCatalog.Request read) {
        return read.schema().listed(read.reader()).stream()
                .filter(TableDefinition.class::isInstance)
                .map(TableDefinition.class::cast);
    }

    private static Plan indexes(SystemCatalog.Request read) {
        return Rows.table(
                """
                database String, table String, name String, type String, type_full String, expr String, granularity UInt64,
                data_compressed_bytes UInt64, data_uncompressed_bytes UInt64, marks_bytes UInt64""",
                tables(read)
                        .flatMap(table -> table.elements(TableElement.SkipIndex.class).stream()
                                .map(index -> Rows.row(
                                        table.name().database(),
                                        table.name().table(),
                                        index.name(),
                                        index.type() instanceof Expr.Call call ? call.name() : SqlText.of(index.type()),
                                        SqlText.of(index.type()),
                                        Syntax.tupleElements(index.key()).stream()
                                                .map(SqlText::of)
                                                .collect(joining(", ")),
                                        BigInteger.valueOf(index.granularity()),
                                        BigInteger.ZERO,
                                        BigInteger.ZERO,
                                        BigInteger.ZERO))));
    }

    private static Plan projections(SystemCatalog.Request read) {
        return Rows.table(
                "database String, table String, name String, type String, sorting_key Array(String), query String",
                tables(read)
                        .flatMap(table -> table.elements(TableElement.Projection.class).stream()
                                .map(projection -> {
                                    Query.Select query = projection.query();
                                    Stream<Expr> key = query.groupBy() != null
                                            ? query.groupBy().sets().stream().flatMap(List::stream)
                                            : query.orderBy().stream().map(OrderItem::expression);
                                    return Rows.row(
                                            table.name().database(),
                                            table.name().table(),
                                            projection.name(),
                                            read.schema()
                                                            .find(Projections.viewName(table, projection.name()))
                                                            .isPresent()
                                                    ? "Aggregate"
                                                    : "Normal",
                                            key.flatMap(part -> Syntax.tupleElements(part).stream())
                                                    .map(SqlText::of)
                                                    .toList(),
                                            SqlText.oneLine(query));
                                })));
    }
}
