package dev.freshet.bench.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints each figure as it comes, with its target. */
public final class Report {
    private final List<String> missed = new ArrayList<>();
    private final long start = System.nanoTime();
    private int targets;

    public void heading(String title) {
        line(
                "%n%s  [at %d s]",
                title, Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }

    /** Two times in milliseconds, and their ratio. */
    public void figure(String title, double first, double second, double ratio) {
        line("%s", times(title, first, second, ratio));
    }

    /** A target of 0 is none. */
    public void atLeast(String title, double first, double second, double ratio, double target) {
        if (target == 0) {
            figure(title, first, second, ratio);
        } else {
            judge(times(title, first, second, ratio), "at least " + target, ratio >= target);
        }
    }

    /** The pair's base is Freshet's time. */
    public void atLeast(String title, Timing.Pair times, double target) {
        atLeast(title, times.base(), times.other(), times.ratio(), target);
    }

    public void list(String title, List<String> names) {
        line("  %s (%d): %s", title, names.size(), String.join(", ", names));
    }

    /** A target that could not be measured counts as missed. */
    public void skipped(String title, String reason) {
        judge("  " + title + " was not run: " + reason, "", false);
    }

    public void atMost(String title, double first, double second, double ratio, double target) {
        judge(times(title, first, second, ratio), "at most " + target, ratio <= target);
    }

    /** A limit of 0 is none. */
    public void under(String title, double value, String unit, long limit) {
        String figures = String.format(Locale.ROOT, "  %-58s %10.1f %-23s", title, value, unit);
        if (limit == 0) {
            line("%s", figures.stripTrailing());
        } else {
            judge(figures, "under " + limit, value < (double) limit);
        }
    }

    public void summary() {
        line(
                "%n%d of %d targets met, in %d s",
                targets - missed.size(),
                targets,
                Duration.ofNanos(System.nanoTime() - start).toSeconds());
        missed.forEach(System.out::println);
    }

    private static String times(String title, double first, double second, double ratio) {
        return String.format(Locale.ROOT, "  %-58s %10.2f ms %8.2f ms %7.2fx", title, first, second, ratio);
    }

    private void judge(String figures, String target, boolean met) {
        String text = figures + "  " + target + (met ? ": met" : ": NOT MET");
        System.out.println(text);
        targets++;
        if (!met) {
            missed.add(text);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void line(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
