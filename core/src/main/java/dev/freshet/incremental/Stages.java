package dev.freshet.incremental;

import dev.freshet.catalog.ViewDefinition;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The stages of a view that is being compiled. */
final class Stages {
    private final long viewId;
    private final Function<String, Optional<Stage>> below;
    private final List<Stage> stages = new ArrayList<>();

    /** The function finds the stages of the views that this one reads, by the names of their tables. */
    Stages(long viewId, Function<String, Optional<Stage>> below) {
        this.viewId = viewId;
        this.below = below;
    }

    /** The table of the stage that is added next. */
    Plan.Scan table(List<Column> columns) {
        return Stage.scanOf(viewId, ViewDefinition.stageName(viewId, stages.size()), columns);
    }

    void add(Stage stage) {
        stages.add(stage);
    }

    Optional<Stage> own(String table) {
        return stages.stream()
                .filter(stage -> stage.scan().table().equals(table))
                .findFirst();
    }

    Optional<Stage> find(String table) {
        return own(table).or(() -> below.apply(table));
    }

    List<Stage> all() {
        return List.copyOf(stages);
    }
}
