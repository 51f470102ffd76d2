PRAGMA application_id = 1684825963;
BEGIN TRANSACTION;
CREATE TABLE conversations (
    bot TEXT, sender TEXT, dump TEXT NOT NULL, expires REAL NOT NULL, PRIMARY KEY (bot, sender)
);
INSERT INTO "conversations" VALUES('cafe','ana','["dlgkit entry", 2, "021946529499", 1798920792.2534032, false, {"asked for the lounge": {"text": "I looked for lounge. I found 2:\n  1. Sofa\n  2. Armchair\nWhich seat?", "buttons": [{"title": "Sofa", "payload": "/choice_021946529499_b2656ea2"}, {"title": "Armchair", "payload": "/choice_021946529499_2ca97304"}], "status": "open", "details": {}, "spoken": {}}}]
{"format":"dlgkit conversation","version":2,"dialogue":"cafe","state":{"user":"ana","id":"ad61b301da690dfe","status":"open","tasks":[{"name":"sit","run":{"task":"sit","layout":2261124483,"slots":{"area":[3,1,0,0]},"locked":[],"parts":{"sit/collect":[10,1,0,0,0,0],"sit/seats":[14,1,0,0,0,0],"sit/offer":[10,0,0,0,1,0]},"results":{"seats":2},"history":[0,0],"move":[4,0,0,0],"part":"sit/offer","asked":"seat","read":[],"stack":[3,-1,0,0],"facts":[],"wanted":[],"skipped":[],"unanswered":true},"said":{"area":"lounge"},"beliefs":{},"set_aside":{},"results":{},"returned":{},"keys":{},"looked":{},"told":[],"resumed":false,"searches":{"seats":{"$record":"Search","wanted":{"area":"lounge"}}},"tries":{},"visits":{"500dcdd":1,"82233992":1},"guessed_at":null,"queued":false,"on_branch":[]}],"kept":{},"statements":[],"question":{"$record":"Offer","asking":"seat","decision":{"$record":"PolicyDecision","act":"present","style":"plain","subtask":"sit","empty":["seat"]},"options":[{"name":"Sofa","area":"lounge"},{"name":"Armchair","area":"lounge"}],"searched":{"area":"lounge"}},"turns":2,"failures":0,"trouble":0,"volunteered":false,"gave_up":false,"calls":0,"calling":false,"metadata":"{}","transcript":[["user","find a seat"],["bot","Hello! Which area?"],["user","lounge"],["bot","I looked for lounge. I found 2:\n  1. Sofa\n  2. Armchair\nWhich seat?"]],"lists":"","after_secret":false,"spoken":false,"devices":null,"terms":"37a43f48db5274b704ecea1f"}}',1798924392.25342);
INSERT INTO "conversations" VALUES('cafe','handed over','["dlgkit entry", 2, "b8c70efd2b51", 1798920792.2556875, true, {}]
',1.79892439225570178028e+09);
CREATE TABLE sections (name TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO "sections" VALUES('conversations',1);
COMMIT;
