package dev.freshet.analyze.expired;

import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Analyzes a view that keeps expired rows. The managed views that it reads are hidden behind scans meanwhile, so what is folded does
 * not depend on how they are read, and their own tables are not folded again.
 */
public final class KeptViewAnalyzer {
    private final ManagedView view;
    private final Schema schema;
    private final Map<String, Plan> hidden = new HashMap<>();
    private final List<Column> columns;
    private final Plan query;

    /** The function analyzes the view's query, given what hides the rows of a managed view. */
    public KeptViewAnalyzer(ManagedView view, Schema schema, Function<UnaryOperator<Plan>, Plan> analysis) {
        this.view = view;
        this.schema = schema;
        Plan plan = analysis.apply(this::hide);
        this.columns = plan.columns();
        this.query = Normalizer.of(plan);
    }

    private Plan hide(Plan rows) {
        String name = "hidden view " + hidden.size();
        hidden.put(name, rows);
        List<String> places = IntStream.range(0, rows.columns().size())
                .mapToObj(Integer::toString)
                .toList();
        return new Plan.Scan(
                Plan.Scan.UNVERSIONED,
                name,
                Maps.zip(rows.columns().stream().map(Column::copy).toList(), places));
    }

    /** The scans of the tables that the view reads itself, with just the columns that it uses. */
    public List<Plan.Scan> scans() {
        return Plans.scans(query).stream()
                .filter(scan -> scan.tableId() != Plan.Scan.UNVERSIONED)
                .toList();
    }

    public KeptQuery query() {
        return folding(view.foldedTables());
    }

    /** The query as it would be if the rows of these tables expired. */
    public KeptQuery folding(Collection<Long> tables) {
        return new KeptQuery(
                view.name(),
                query,
                schema.tables().stream()
                        .filter(table -> tables.contains(table.id()))
                        .toList());
    }

    /** The view's columns, over the live rows and the folded ones. */
    public Plan definition() {
        Plan plan = query().plan(schema.writable(view.innerTable().orElseThrow()));
        return Plans.rename(Plans.replaceScans(plan, this::revealed), columns);
    }

    private Plan revealed(Plan.Scan scan) {
        Plan rows = hidden.get(scan.table());
        if (rows == null) {
            return scan;
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        scan.stored()
                .forEach((column, place) -> outputs.put(column, rows.columns().get(Integer.parseInt(place))));
        return new Plan.Project(rows, outputs);
    }
}
