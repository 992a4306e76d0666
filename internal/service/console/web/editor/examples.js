// A first script in each language, with made-up data to run it on.
import { awaitRun, get, post, upload } from "../api.js";

const file = "example/sightings.csv";

const table = (folder) => `CREATE EXTERNAL TABLE IF NOT EXISTS sightings (day STRING, place STRING, animal STRING, seen INT)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '${folder}';`;

const examples = {
  pig: () => `-- Which animals were seen most in the forest?
sightings = LOAD '${file}' USING PigStorage(',') AS (day:chararray, place:chararray, animal:chararray, seen:int);
forest    = FILTER sightings BY place == 'forest';
by_animal = GROUP forest BY animal;
totals    = FOREACH by_animal GENERATE group AS animal, SUM(forest.seen) AS seen;
ranked    = ORDER totals BY seen DESC;
DUMP ranked;
`,
  hive: (folder) => `-- Which animals were seen most in the forest?
${table(folder)}

SELECT animal, sum(seen) AS seen
FROM sightings
WHERE place = 'forest'
GROUP BY animal
ORDER BY seen DESC;
`,
  jaql: () => `// Which animals were seen most in the forest?
sightings = read(del('${file}', {schema: schema {day: string, place: string, animal: string, seen: long}}));

sightings
  -> filter $.place == 'forest'
  -> group by animal = $.animal into {animal, seen: sum($[*].seen)}
  -> sort by [$.seen desc];
`,
};

function sightings() {
  const animals = ["sengi", "aardvark", "duiker", "bushbaby", "mongoose", "hyrax", "pangolin"], lines = [];
  for (let i = 0, seed = 7; i < 3000; i++) {
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const day = new Date(Date.UTC(2024, 0, 1 + Math.floor(i / 10))).toISOString().slice(0, 10);
    lines.push([day, ["forest", "savanna", "riverbank"][below(3)], animals[Math.min(below(7), below(7))], 1 + below(6)].join(",") + "\n");
  }
  return lines;
}

// example gives a script, once its data is in the user's folder. It leaves a file of that name as it is.
export async function example(language) {
  await upload(new File(sightings(), file), { path: file }, () => {}).catch((error) => error.status === 409 || Promise.reject(error));
  const { entry } = await get("files", { path: "example" });
  // Drawing a dataflow makes no table.
  if (language === "hive") await awaitRun((await post("runs", { language, script: table(entry.path), unlisted: true })).id);
  return examples[language](entry.path);
}
