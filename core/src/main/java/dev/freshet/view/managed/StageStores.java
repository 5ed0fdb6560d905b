package dev.freshet.view.managed;

import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.context.Setting;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import java.util.List;

/** The stores of stages that are installed. A view whose executor was changed has its old stages in another until it is rebuilt. */
public final class StageStores {
    public static final List<StageStore> ALL =
            Lists.concat(Connectors.all(StageStore.class), List.of(new LocalStages()));

    private StageStores() {}

    public static StageStore of(RefreshingView view) {
        return ALL.stream()
                .filter(store -> store.executor() == view.executor())
                .findFirst()
                .orElseThrow(() -> Connectors.notInstalled("executor = '" + Setting.shown(view.executor()) + "'"));
    }

    public static void attach(Snapshot snapshot, long viewId) {
        ALL.forEach(store -> store.attach(snapshot, viewId));
    }

    public static void drop(Write write, ViewDefinition view) {
        write.requireLocked(view);
        ALL.forEach(store -> store.drop(write, view));
    }
}
