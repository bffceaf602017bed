import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Scanner;

/** Breadth-first search with Scanner and a line of output at a time: right, but slow. */
public class Bfs {
    private record Place(int row, int column, int steps) {}

    private static final int[][] MOVES = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

    private static int fewestSteps(char[][] maze) {
        Queue<Place> queue = new ArrayDeque<>();
        queue.add(new Place(0, 1, 0));
        maze[0][1] = '#';
        while (!queue.isEmpty()) {
            Place place = queue.remove();
            if (place.row == 9 && place.column == 8) return place.steps;
            for (int[] move : MOVES) {
                int row = place.row + move[0], column = place.column + move[1];
                if (row < 0 || row > 9 || column < 0 || column > 9) continue;
                if (maze[row][column] == '#') continue;
                maze[row][column] = '#';
                queue.add(new Place(row, column, place.steps + 1));
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        while (input.hasNext()) {
            char[][] maze = new char[10][];
            for (int row = 0; row < 10; row++) maze[row] = input.next().toCharArray();
            System.out.println(fewestSteps(maze));
        }
    }
}
