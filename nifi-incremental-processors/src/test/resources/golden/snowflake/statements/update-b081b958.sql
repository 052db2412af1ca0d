UPDATE "DB"."WORK"."TGT" SET val = 'seen';
