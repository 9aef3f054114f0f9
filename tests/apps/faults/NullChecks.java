/** Makes the JVM take SIGSEGV, as it does for null checks and stack overflows, with OpenCL loaded. */
public class NullChecks {
    static int length(String text) {
        return text.length();
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    public static void main(String[] arguments) {
        System.load(arguments[0]);

        int caught = 0;
        for (int i = 1; i <= 500_000; i++) {
            try {
                length(i % 50_000 == 0 ? null : "text");
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        try {
            recurse(0);
        } catch (StackOverflowError expected) {
            caught++;
        }
        System.out.println("caught " + caught);
    }
}
