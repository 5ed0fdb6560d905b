package dev.freshet.view.managed;

import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The stores of stages that are installed. A view whose executor was changed has its old stages in another until it is rebuilt. */
public final class StageStores {
    public static final List<StageStore> ALL = Stream.concat(
                    ServiceLoader.load(StageStore.class, StageStore.class.getClassLoader()).stream()
                            .map(ServiceLoader.Provider::get),
                    Stream.of(new LocalStages()))
            .toList();

    private StageStores() {}

    public static StageStore of(RefreshingView view) {
        return ALL.stream()
                .filter(store -> store.executor() == view.executor())
                .findFirst()
                .orElseThrow();
    }

    public static void attach(Snapshot snapshot, long viewId) {
        ALL.forEach(store -> store.attach(snapshot, viewId));
    }

    public static void drop(Write write, ViewDefinition view) {
        write.requireLocked(view);
        ALL.forEach(store -> store.drop(write, view));
    }
}
