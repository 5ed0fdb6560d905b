package dev.freshet.bench.scenario;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Draws time against the share of rows changed, as SVG with logarithmic axes: reads on the left, and refreshes on the right. */
public final class Plot {
    private static final int PANEL = 400;
    private static final int LEFT = 60;
    private static final int WIDTH = 310;
    private static final int TOP = 60;
    private static final int HEIGHT = 200;
    private static final List<String> STYLES =
            List.of("stroke='#0072b2'", "stroke='#d55e00'", "stroke='#000' stroke-dasharray='4 3'");

    private final StringBuilder svg = new StringBuilder();

    private Plot() {}

    public static String of(List<Crossover.Point> points) {
        Plot plot = new Plot();
        plot.add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 305' font-family='sans-serif' font-size='12'>");
        plot.add("<rect width='800' height='305' fill='#fff'/>");
        plot.panel(0, "Read", List.of("hybrid", "live", "auto"), points, Crossover.Point::read);
        plot.panel(PANEL, "Refresh", List.of("incremental", "full", "auto"), points, Crossover.Point::refresh);
        plot.add("</svg>");
        return plot.svg.toString();
    }

    private void panel(
            int offset,
            String title,
            List<String> modes,
            List<Crossover.Point> points,
            Function<Crossover.Point, Crossover.Times> times) {
        int left = offset + LEFT;
        add("<text x='%d' y='20' font-weight='bold'>%s</text>", left, title);
        for (int millis = 1; millis <= 1000; millis *= 10) {
            add("<path d='M%d %.0f h%d' stroke='#ddd'/>", left, y(millis), WIDTH);
            add("<text x='%d' y='%.0f' text-anchor='end'>%d ms</text>", left - 6, y(millis) + 4, millis);
        }
        for (String percent : List.of("0.01", "0.1", "1", "10", "100")) {
            add(
                    "<text x='%.0f' y='%d' text-anchor='middle'>%s%%</text>",
                    left + x(Double.parseDouble(percent) / 100), TOP + HEIGHT + 18, percent);
        }
        add("<text x='%d' y='%d' text-anchor='middle'>rows updated</text>", left + WIDTH / 2, TOP + HEIGHT + 36);
        List<ToDoubleFunction<Crossover.Times>> series =
                List.of(Crossover.Times::change, Crossover.Times::whole, Crossover.Times::auto);
        for (int i = 0; i < series.size(); i++) {
            ToDoubleFunction<Crossover.Times> time = series.get(i);
            String line = points.stream()
                    .map(point -> String.format(
                            Locale.ROOT,
                            "%.0f,%.0f",
                            left + x(point.share()),
                            y(time.applyAsDouble(times.apply(point)))))
                    .collect(joining(" "));
            add("<polyline points='%s' fill='none' stroke-width='2' %s/>", line, STYLES.get(i));
            add(
                    "<path d='M%d 38 h20' stroke-width='2' %s/><text x='%d' y='42'>%s</text>",
                    left + 110 * i, STYLES.get(i), left + 110 * i + 25, modes.get(i));
        }
    }

    private static double x(double share) {
        return WIDTH * (1 + Math.log10(share) / 4);
    }

    private static double y(double millis) {
        return TOP + HEIGHT * (1 - Math.log10(millis) / 3);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
