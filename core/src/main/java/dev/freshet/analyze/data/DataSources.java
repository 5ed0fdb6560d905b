package dev.freshet.analyze.data;

import dev.freshet.context.Settings;
import dev.freshet.plan.Plan;

/** Reads data in a format for the analyzer. Only a statement's own sources can, since nothing tracks such data's changes. */
public interface DataSources {
    Plan data(DataRequest request, Settings settings);

    boolean isFormat(String name);
}
