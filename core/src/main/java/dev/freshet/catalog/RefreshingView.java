package dev.freshet.catalog;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;

/** A view that the background brings up to date, and that may keep stages to do so. */
public sealed interface RefreshingView extends ViewDefinition permits ManagedView, RefreshableView {
    Settings settings();

    /** What writes its stages. */
    default ObjectSettings.Executor executor() {
        return ObjectSettings.Executor.LOCAL;
    }
}
